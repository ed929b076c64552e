def sort(items):
    if len(items) < 2:
        return items, 0
    middle = len(items) // 2
    (left, a), (right, b) = sort(items[:middle]), sort(items[middle:])
    merged, i, j, inversions = [], 0, 0, a + b
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
            inversions += len(left) - i
    return merged + left[i:] + right[j:], inversions

data = [n * 73 % 101 - 50 for n in range(80)]
result, inversions = sort(data)
print(result == sorted(data), result[:6], inversions)
