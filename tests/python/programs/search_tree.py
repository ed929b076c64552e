class Node:
    left = right = None
    def __init__(self, key):
        self.key = key

def insert(node, key):
    if node is None:
        return Node(key)
    if key < node.key:
        node.left = insert(node.left, key)
    elif key > node.key:
        node.right = insert(node.right, key)
    return node

def height(node):
    return 1 + max(height(node.left), height(node.right)) if node else 0

def keys(node):
    return [*keys(node.left), node.key, *keys(node.right)] if node else []

root = None
for i in range(40):
    root = insert(root, (i * i * 7 + 20) % 53)
print(height(root), keys(root))
