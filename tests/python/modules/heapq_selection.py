from heapq import merge, nlargest, nsmallest

words = "pear fig banana kiwi plum apple".split()
print(nsmallest(2, words), nlargest(2, words))
print(nsmallest(3, words, key=len))
print(nlargest(4, words, key=len))
print(nlargest(0, words), nsmallest(9, iter([2, 1])))
print(list(merge([1, 4], [], [2, 3, 9])))
print(list(merge([5, 1], [4, 2], reverse=True)))
print(list(merge(["b", "ccc"], ["a", "dd"], key=len)))
