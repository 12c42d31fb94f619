-- Adds to all of the leaky buckets in KEYS, or to none. ARGV is the time and then, for each bucket,
-- the amount, the capacity, and 1 if overflow rejects the call. Returns how long to wait, which is 0
-- if the call was accepted, and the levels from before.
local now = tonumber(ARGV[1])
local wait, levels, raised = 0, {}, {}

for index, key in ipairs(KEYS) do
  local amount, capacity = tonumber(ARGV[3 * index - 1]), tonumber(ARGV[3 * index])
  local empty_at = (redis.call('GET', key) or '1:0'):match('^1:(%d+)$')
  if not empty_at then
    return redis.error_reply('ERR a meter has an unknown format; is a newer release using it?')
  end
  levels[index] = math.max(empty_at - now, 0)
  raised[index] = amount > 0 and math.min(levels[index] + amount, capacity) or 0
  if ARGV[3 * index + 1] == '1' then
    wait = math.max(wait, levels[index] + amount - capacity)
  end
end

for index, level in ipairs(raised) do
  if wait == 0 and level > 0 then
    -- Lua's own conversion would write a large number with an exponent.
    redis.call('SET', KEYS[index], ('1:%.0f'):format(now + level), 'PX', ('%.0f'):format(level))
  end
end
return { wait, levels }
