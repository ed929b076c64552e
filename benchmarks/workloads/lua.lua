-- Exercises the compiler, the virtual machine, the collector and each library.
-- Nothing printed depends on the order of `pairs` or on an address.

local scale = ...
local parts = {}
local function part(name, run) parts[#parts + 1] = { name = name, run = run } end

part("calls", function()
  local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
  local function count(n, total) if n == 0 then return total end return count(n - 1, total + n) end
  local function rotate(first, ...) return select("#", ...), select(-1, ...), first end
  return fib(24), count(100000, 0), rotate(table.unpack({ 1, 2.5, "three", false, 5 }))
end)

part("integers", function()
  local composite, primes, hash = {}, 0, 0
  for n = 2, 100000 do
    if not composite[n] then
      primes, hash = primes + 1, (hash << 7 | hash >> 57) ~ n * 0x9e3779b97f4a7c15
      for multiple = n * n, 100000, n do composite[multiple] = true end
    end
  end
  return primes, hash, -7 // 2, -7 % 3, math.mininteger // -1, math.maxinteger + 1.0, 1 << 64,
    math.maxinteger < 2 ^ 63, math.ult(1, -1), math.tointeger(2 ^ 53), tonumber("zz", 36)
end)

part("floats", function()
  local inside = 0
  for row = -1, 1, 1 / 40 do
    for column = -2, 0.5, 1 / 40 do
      local x, y = 0.0, 0.0
      for _ = 1, 50 do
        x, y = x * x - y * y + column, 2 * x * y + row
        if x * x + y * y > 4 then goto escaped end
      end
      inside = inside + 1
      ::escaped::
    end
  end
  return inside, 5.5 % -2, 1 / -0.0, 0 / 0 ~= 0 / 0, ("%a %.14g"):format(math.pi, math.sqrt(2))
end)

part("strings", function()
  local words, counts, distinct = {}, {}, {}
  for i = 1, 20000 do words[i] = ("%x"):format(math.random(1, 3000)):rep(i % 3 + 1, "-") end
  local text = table.concat(words, " ")
  for word in text:gmatch("%f[%w]%a%w*") do
    if not counts[word] then distinct[#distinct + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
  table.sort(distinct, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
  local shouted, changes = text:gsub("(%w+)%-%1", string.upper)
  return #distinct, distinct[1], changes, shouted:reverse():sub(1, 30), ("f(a(b)c)d"):match("%b()"),
    utf8.len(utf8.char(228, 8364, 128512)), string.unpack("<i3s2d", string.pack("<i3s2d", -5, "pack", 0.1))
end)

part("collector", function()
  local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
  local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
  local nodes, finalized, weak = 0, 0, setmetatable({}, { __mode = "k" })
  local finalizer = { __gc = function() finalized = finalized + 1 end }
  for _, mode in ipairs({ "generational", "incremental" }) do
    collectgarbage(mode)
    for i = 1, 30 do
      nodes = nodes + size(tree(10))
      weak[setmetatable({}, finalizer)] = i
    end
  end
  for _ = 1, 3 do collectgarbage() end
  return nodes, finalized, next(weak)
end)

part("metatables", function()
  local Vector = {}
  local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
  Vector.__index = { norm = function(v) return v.x * v.x + v.y * v.y end }
  Vector.__add = function(a, b) return vector(a.x + b.x, a.y + b.y) end
  Vector.__lt = function(a, b) return a:norm() < b:norm() end
  Vector.__tostring = function(v) return "(" .. v.x .. ", " .. v.y .. ")" end
  local walker, farthest = vector(0, 0), vector(0, 0)
  for _ = 1, 30000 do
    walker = walker + vector(math.random(-1, 1), math.random(-1, 1))
    if farthest < walker then farthest = walker end
  end
  return walker, farthest
end)

part("coroutines", function()
  local function permute(items, n)
    if n == 1 then return coroutine.yield(items) end
    for i = 1, n do
      items[n], items[i] = items[i], items[n]
      assert(pcall(permute, items, n - 1))
      items[n], items[i] = items[i], items[n]
    end
  end
  local hash = 0
  for items in coroutine.wrap(function() permute({ 1, 2, 3, 4, 5, 6, 7 }, 7) end) do
    hash = hash * 31 + tonumber(table.concat(items))
  end
  return hash
end)

part("errors", function()
  local closed, caught = 0, 0
  local resource = setmetatable({}, { __close = function() closed = closed + 1 end })
  for i = 1, 10000 do
    local ok, thrown = pcall(function()
      local _ <close> = resource
      if i % 3 == 0 then error({ code = i }) end
    end)
    if not ok then caught = caught + thrown.code end
  end
  local function overflow() return 1 + overflow() end
  return closed, caught, select(2, pcall(overflow)), select(2, pcall(function() return resource.a.b end)),
    select(2, load("x = = 1", "=bad"))
end)

part("compiler", function()
  local operators = { "+", "-", "*", "&", "|", "~" }
  local function expression(depth)
    if depth == 0 then return math.random(3) == 1 and "x" or math.random(1000) end
    return ("(%s %s %s)"):format(expression(depth - 1), operators[math.random(#operators)], expression(depth - 1))
  end
  local hash = 0
  for i = 1, 200 do
    local compiled = assert(load("local x = ... return " .. expression(6)))
    hash = hash * 31 + assert(load(string.dump(compiled, i % 2 == 0)))(i)
  end
  return hash
end)

for round = 1, scale do
  math.randomseed(round)
  for _, each in ipairs(parts) do print(each.name, each.run()) end
end
