-- Training: calls, tables, sorting, strings and closures.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
local numbers, seed = {}, 1
for i = 1, 20000 do
    seed = (seed * 1103515245 + 12345) % 2147483648
    numbers[i] = seed
end
table.sort(numbers, function(a, b) return a > b end)
local words, seen = {}, {}
for i = 1, 20000 do
    local word = string.format("w%x", numbers[i] % 5000)
    words[i], seen[word] = word, (seen[word] or 0) + 1
end
local text, matches = table.concat(words, " "), 0
for _ in text:gmatch("w%d+") do matches = matches + 1 end
local sum = 0.0
for i = 1, 200000 do sum = sum + math.sqrt(i) / (i % 7 + 1) end
print(fib(24), matches, #text:upper():gsub("W", "x"), sum)
