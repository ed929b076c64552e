import sys
import time

date = time.gmtime(1e9)
print(date, date.tm_yday, date[:3], time.strftime("%a %d %b %Y, %H:%M:%S %%", date), time.asctime(date))
print(time.mktime(time.localtime(12345678)), time.strftime(""))
try:
    time.strftime("%b", (2000, 13, 1, 0, 0, 0, 0, 1, 0))
except ValueError as error:
    print(error)
print(sys.float_info, sys.version_info.minor, sys.version[:4])
