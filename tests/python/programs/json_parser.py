def parse(s, i=0):
    while s[i] in " ,:":
        i += 1
    if s[i] in "[{":
        is_list, items = s[i] == "[", []
        i += 1
        while s[i] not in "]}":
            item, i = parse(s, i)
            items.append(item)
        return items if is_list else dict(zip(items[::2], items[1::2])), i + 1
    if s[i] == '"':
        end = s.index('"', i + 1)
        return s[i + 1:end], end + 1
    for word, value in (("true", True), ("false", False), ("null", None)):
        if s.startswith(word, i):
            return value, i + len(word)
    end = i
    while s[end] in "-.0123456789":
        end += 1
    return (float if "." in s[i:end] else int)(s[i:end]), end

print(parse('{"name": "café", "sizes": [1, -2.5, []], "open": true, "owner": {"id": null}}'))
