-- Sets all of KEYS if the first still holds ARGV[1], where '' is no value. Each key's value and life
-- follow in ARGV. Returns whether it did.
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then
  return 0
end
for index, key in ipairs(KEYS) do
  redis.call('SET', key, ARGV[2 * index], 'PX', ARGV[2 * index + 1])
end
return 1
