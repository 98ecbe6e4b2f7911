-- Exercises the compiler, the interpreter, the collector and the libraries, and prints a line for each.
local seed = 42
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit + 1
end

local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
print("calls", fib(30))

local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
for _, mode in ipairs { "generational", "incremental" } do
  collectgarbage(mode)
  local nodes = 0
  for _ = 1, 20 do nodes = nodes + size(tree(13)) end
  print(mode, nodes)
end

local numbers, hash = {}, 0
for i = 1, 100000 do numbers[i] = random(1000000) end
table.sort(numbers, function(a, b) return a > b end)
for _, n in ipairs(numbers) do hash = (hash << 5 ~ hash >> 3 ~ n) & 0xffffffffff end
print("sort", numbers[1], numbers[#numbers], hash)

local words, counts, distinct = {}, {}, 0
for i = 1, 60000 do words[i] = string.char(96 + random(26), 96 + random(26)):rep(random(3)) .. random(9) end
local text = table.concat(words, " ")
for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
for _ in pairs(counts) do distinct = distinct + 1 end
local swapped, swaps = text:gsub("(%l)(%l)(%d)", "%3%2%1")
print("strings", #text, distinct, swaps, swapped:upper():reverse():sub(1, 30))
print("formats", ("%5.2f %x %q %g"):format(math.pi, 48879, "a\0b", 2 ^ 70), utf8.len(utf8.char(955, 8364, 128512)))
print("pack", string.unpack(">i3<dz", string.pack(">i3<dz", -70000, 0.1, "end")))

local inside = 0
for y = -1, 1, 1 / 64 do
  for x = -2, 1, 1 / 64 do
    local re, im, steps = 0.0, 0.0, 0
    while steps < 100 and re * re + im * im <= 4 do re, im, steps = re * re - im * im + x, 2 * re * im + y, steps + 1 end
    inside = inside + steps // 100
  end
end
print("floats", inside, -7 // 2, -7 % 2.5, math.maxinteger + 1, math.tointeger(2 ^ 53), tonumber("0x1.8p1"))

local squares = coroutine.wrap(function()
  for i = 1, math.huge do coroutine.yield(i * i) end
end)
local sum, caught = 0, 0
for _ = 1, 200000 do sum = sum + squares() end
for i = 1, 50000 do
  local _, thrown = pcall(error, { code = i })
  caught = caught + thrown.code
end
print("control", sum, caught, load("return 1 +", "=chunk"))

local Vector = {}
Vector.__add = function(a, b) return setmetatable({ a[1] + b[1], a[2] + b[2] }, Vector) end
Vector.__close = function(v) print("metatables", v[1], v[2]) end
do
  local position = setmetatable({ 0, 0 }, Vector)
  for i = 1, 200000 do position = position + { i, -2 * i } end
  local _ <close> = position
end

local total = 0
for i = 1, 5000 do
  local source = ("local n = 0 for k = 1, %d do if k %% 3 == 0 then goto skip end n = n + k ::skip:: end return n"):format(i % 50)
  total = total + load(string.dump(load(source)), "dump", "b")()
end
print("compiler", total)
