# Three million cycles would take more than 200 MB if they were kept.
# RUN: lapidary py build %s -o program && command time --format=%M -o peak ./program
# RUN: test $(cat peak) -lt 30000
class Node:
    pass


for n in range(3_000_000):
    node = Node()
    node.ring = [node, n]
