-- Holds a slot of the quota KEYS[1], if one is free. ARGV is the time, the limit, when the slot is
-- freed, and when the slot that it replaces would be, or 0. Returns how many others are held.
local now, limit, freed_at, replaces = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3], ARGV[4]
local stored = redis.call('GET', KEYS[1]) or '1:'
if stored:sub(1, 2) ~= '1:' then
  return redis.error_reply('ERR a quota has an unknown format; is a newer release using it?')
end

-- Times stay text, since Lua's own conversion would write a large number with an exponent.
local slots, held = {}, 0
for time, count in stored:gmatch('(%d+)=(%d+)') do
  count = tonumber(count) - (time == replaces and 1 or 0)
  if now < tonumber(time) and count > 0 then
    slots[time], held = count, held + count
  end
end
if held < limit then
  slots[freed_at] = (slots[freed_at] or 0) + 1
elseif replaces == '0' then
  return held
end

local entries, life = {}, 1
for time, count in pairs(slots) do
  entries[#entries + 1] = ('%s=%.0f'):format(time, count)
  life = math.max(life, time - now)
end
redis.call('SET', KEYS[1], '1:' .. table.concat(entries, ','), 'PX', ('%.0f'):format(life))
return held
