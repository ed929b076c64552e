set print frame-arguments none
set print frame-info short-location
set print address off
break probe
commands
silent
backtrace
up-silently
info line
info args
info locals
continue
end
run
