-- Returns the values of KEYS, and Redis's time in milliseconds if the user may ask for it.
local values = {}
for index, key in ipairs(KEYS) do
  values[index] = redis.call('GET', key)
end
return { is_indexed and math.floor(microseconds() / 1000), values }
