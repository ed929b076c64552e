set print frame-arguments none
set print frame-info location
set print address off
break probe
commands
silent
backtrace
up-silently
info args
info locals
continue
end
run
