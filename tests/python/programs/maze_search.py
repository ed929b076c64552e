from collections import deque

maze = [list(row) for row in ("S..#....", ".#.#.##.", ".#...#..", ".####.#.", "......#E")]
came_from = {(0, 0): None}
queue = deque(came_from)
while queue:
    r, c = here = queue.popleft()
    if maze[r][c] == "E":
        break
    for nr, nc in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
        if 0 <= nr < 5 and 0 <= nc < 8 and maze[nr][nc] != "#" and (nr, nc) not in came_from:
            came_from[nr, nc] = here
            queue.append((nr, nc))
while here := came_from[here]:
    maze[here[0]][here[1]] = "*"
print("\n".join(map("".join, maze)))
