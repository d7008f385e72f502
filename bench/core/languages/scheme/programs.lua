-- The algorithms of workloads/programs.py and generator.py, for Lua and LuaJIT.
-- `lua5.4 programs.lua FUNCTION ARGUMENT...` prints the seconds of the better of two runs, and the answer.

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function tak(x, y, z)
  if y < x then return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) end
  return z
end

local function sum_to(n)
  local total = 0
  for i = n, 1, -1 do total = total + i end
  return total
end

local function is_safe(row, distance, placed)
  while placed do
    local other = placed[1]
    if other == row or other == row + distance or other == row - distance then return false end
    distance = distance + 1
    placed = placed[2]
  end
  return true
end

local function place(size, left, placed)
  if left == 0 then return 1 end
  local found = 0
  for row = size, 1, -1 do
    if is_safe(row, 1, placed) then found = found + place(size, left - 1, { row, placed }) end
  end
  return found
end

local function queens(size)
  return place(size, size, nil)
end

local function grow(depth)
  if depth == 0 then return {} end
  return { grow(depth - 1), grow(depth - 1) }
end

local function nodes(tree)
  if not tree[1] then return 1 end
  return 1 + nodes(tree[1]) + nodes(tree[2])
end

local function trees(left, depth)
  local total = 0
  for _ = 1, left do total = total + nodes(grow(depth)) end
  return total
end

local function sum_generated(count)
  local total = 0
  for n in coroutine.wrap(function() for n = 0, count - 1 do coroutine.yield(n) end end) do total = total + n end
  return total
end

local programs = { fib = fib, tak = tak, sum_to = sum_to, queens = queens, trees = trees, sum_generated = sum_generated }
local arguments, best, answer = {}, math.huge, nil
for i = 2, #arg do arguments[i - 1] = tonumber(arg[i]) end
for _ = 1, 2 do
  local start = os.clock()
  answer = programs[arg[1]]((table.unpack or unpack)(arguments))
  best = math.min(best, os.clock() - start)
end
print(best, answer)
