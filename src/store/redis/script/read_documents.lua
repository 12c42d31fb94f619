-- Returns Redis's time in milliseconds, and the values of KEYS.
local values = {}
for index, key in ipairs(KEYS) do
  values[index] = redis.call('GET', key)
end
return { math.floor(microseconds() / 1000), values }
