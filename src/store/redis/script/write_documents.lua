-- Sets all of KEYS if the first still holds ARGV[1], where '' is no value. Each key's value and life
-- follow in ARGV, and a life of 0 never ends. Returns whether it did.
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then
  return 0
end
for index, key in ipairs(KEYS) do
  local value, life = ARGV[2 * index], ARGV[2 * index + 1]
  if life == '0' then
    redis.call('SET', key, value)
  else
    redis.call('SET', key, value, 'PX', life)
  end
end
return 1
