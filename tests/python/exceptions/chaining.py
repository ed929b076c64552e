def implicit(e): raise ValueError("new")
def explicit(e): raise ValueError("new") from e
def hidden(e): raise ValueError("new") from None

for handler in (implicit, explicit, hidden):
    try:
        try:
            {}["k"]
        except KeyError as e:
            handler(e)
    except ValueError as e:
        print(repr(e.__cause__), repr(e.__context__), e.__suppress_context__)
