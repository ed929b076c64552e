class Wrong:
    def __len__(self): return -1
    def __bool__(self): return 1
    def __str__(self): return 5
    def __iter__(self): return []
    def __hash__(self): return "h"

for function in (len, bool, str, iter, hash):
    try:
        function(Wrong())
    except (TypeError, ValueError) as e:
        print(repr(e))
