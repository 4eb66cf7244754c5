-- Measuring: other work than the training's. Trees, a sieve, objects, coroutines and text.
local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
local composite, primes = {}, 0
for i = 2, 300000 do
    if not composite[i] then
        primes = primes + 1
        for j = i * i, 300000, i do composite[j] = true end
    end
end
local Point = {}
Point.__index = Point
function Point:plus(other) return setmetatable({ x = self.x + other.x, y = self.y + other.y }, Point) end
local at = setmetatable({ x = 0, y = 0 }, Point)
for i = 1, 100000 do at = at:plus({ x = i, y = 0.5 }) end
local lines = coroutine.wrap(function()
    for i = 1, 30000 do coroutine.yield("key" .. i % 97 .. "=" .. i) end
end)
local total = 0
for line in lines do total = total + tonumber(line:match("=(%d+)")) end
print(size(tree(15)), primes, at.x, total)
