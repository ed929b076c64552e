def tokenize(text):
    for symbol in "+-*/()":
        text = text.replace(symbol, f" {symbol} ")
    return text.split()[::-1]

def atom(tokens):
    token = tokens.pop()
    if token == "(":
        value = expression(tokens)
        tokens.pop()
        return value
    return -atom(tokens) if token == "-" else int(token)

def term(tokens):
    value = atom(tokens)
    while tokens and tokens[-1] in "*/":
        value = value * atom(tokens) if tokens.pop() == "*" else value / atom(tokens)
    return value

def expression(tokens):
    value = term(tokens)
    while tokens and tokens[-1] in "+-":
        value += term(tokens) if tokens.pop() == "+" else -term(tokens)
    return value

for text in ("1+2*3", "(1+2)*-3", "7/2-1-1", "1/(2-2)", "2*", "x"):
    try:
        print(text, "=", expression(tokenize(text)))
    except (ZeroDivisionError, IndexError, ValueError) as e:
        print(text, "fails:", e)
