class AppError(Exception):
    pass

class Missing(AppError, LookupError):
    def __init__(self, key, code=404):
        super().__init__(f"no {key}")
        self.code = code

class Loud(AppError):
    def __str__(self):
        return self.args[0].upper()

for error in (Missing("page"), Loud("quiet")):
    try:
        raise error
    except AppError as e:
        print(e, repr(e), getattr(e, "code", None), isinstance(e, LookupError))
