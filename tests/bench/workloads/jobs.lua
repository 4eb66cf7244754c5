-- Ten kinds of short job, and days of simulated use of them.
--   jobs.lua KIND SEED          does one job
--   jobs.lua mix                prints each kind, and how many of 100 runs are of it
--   jobs.lua draw SEED COUNT    prints the kind and seed of COUNT independent runs
--   jobs.lua day SEED ONE_IN    the same for the counted ones of a day's 8 bursts of 25 runs
local random = math.random
math.randomseed(tonumber(arg[2]) or 0)

local function word()
    local letters = {}
    for i = 1, random(3, 9) do letters[i] = string.char(random(97, 122)) end
    return table.concat(letters)
end

local function text(words)
    local list = {}
    for i = 1, words do list[i] = word() end
    return table.concat(list, " ")
end

local jobs = {}

function jobs.count(n)
    local seen = {}
    for found in text(n * 6):gmatch("%a+") do seen[found] = (seen[found] or 0) + 1 end
end

function jobs.sort(n)
    local list = {}
    for i = 1, n * 15 do list[i] = random(1000000) end
    table.sort(list, function(a, b) return a > b end)
end

function jobs.format(n)
    local lines = {}
    for i = 1, n * 8 do lines[i] = ("%5d %-8s %q"):format(i, tostring(i % 3 == 0), "x" .. random(99)) end
    return table.concat(lines, "\n"):upper()
end

function jobs.objects(n)
    local Point = {}
    Point.__index = Point
    Point.__add = function(a, b) return setmetatable({x = a.x + b.x, y = a.y + b.y}, Point) end
    function Point:norm() return math.abs(self.x) + math.abs(self.y) end
    local sum = setmetatable({x = 0, y = 0}, Point)
    for _ = 1, n * 25 do
        sum = sum + {x = random(-5, 5), y = random(-5, 5)}
        if sum:norm() > 50 then sum.x = 0 end
    end
end

function jobs.floats(n)
    local x, speed = random(), 0.0
    for _ = 1, n * 250 do
        speed = speed - x / math.sqrt(x * x + 1.0) * 0.01
        x = x + speed * 0.01
    end
end

function jobs.replace(n)
    local line = text(60)
    for _ = 1, n // 3 do line = line:gsub("(%a)(%a+) (%a-)[aeiou]", "%2%1 %3e"):reverse() end
end

function jobs.recurse(n)
    local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
    local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
    for _ = 1, n // 8 do size(tree(random(6, 8))) end
end

function jobs.coroutines(n)
    local next_value = coroutine.wrap(function() while true do coroutine.yield(random(9)) end end)
    for _ = 1, n * 50 do pcall(next_value() == 1 and error or type, "odd") end
end

function jobs.compile(n)
    for i = 1, n * 2 do
        load(("local %s_ = {a = %d, 'b'} for i = 1, 2 do if i > 1 then return i * %d end end")
            :format(word(), i, random(99)))()
    end
end

function jobs.bits(n)
    local sum, data = 0, text(40)
    for _ = 1, n * 4 do
        for i = 1, #data do sum = ((sum << 5) ~ (sum >> 3) ~ data:byte(i)) & 0xffffffff end
    end
end

-- The rarest kind runs ten times as long as the others.
local mix = {{"count", 30}, {"sort", 20}, {"format", 14}, {"objects", 11}, {"floats", 8},
             {"replace", 6}, {"recurse", 5}, {"coroutines", 3}, {"compile", 2}, {"bits", 1}}

local function any_kind()
    local left = random(100)
    for _, entry in ipairs(mix) do
        left = left - entry[2]
        if left <= 0 then return entry[1] end
    end
end

if arg[1] == "mix" then
    for _, entry in ipairs(mix) do print(entry[1], entry[2]) end
elseif arg[1] == "draw" then
    for _ = 1, tonumber(arg[3]) do print(any_kind(), random(1000000)) end
elseif arg[1] == "day" then
    for _ = 1, 8 do
        local kind = any_kind()
        for _ = 1, 25 do
            if random(tonumber(arg[3])) == 1 then print(kind, random(1000000)) end
        end
    end
else
    jobs[arg[1]](random(70, 130))
end
