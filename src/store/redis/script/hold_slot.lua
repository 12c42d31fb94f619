-- Holds a slot of the quota KEYS[1], if one is free. ARGV is the caller's time, the limit, and when
-- the slot is freed. Returns how many others are held.
--
-- Replicas' clocks differ, so those times serve only as the names of groups of slots. A group is
-- freed `lead` milliseconds before the key expires.
local now, limit, freed_at = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local stored = redis.call('GET', KEYS[1]) or '1:'
if stored:sub(1, 2) ~= '1:' then
  return unknown_format('a quota')
end

local key_life = redis.call('PTTL', KEYS[1])
local groups, held = {}, 0
for time, count, lead in stored:gmatch('(%d+)=(%d+)/(%d+)') do
  local life = key_life - lead
  if life > 0 then
    groups[time], held = { count = tonumber(count), life = life }, held + count
  end
end
if held >= limit then
  return held
end
local joined = groups[freed_at] or { count = 0, life = 0 }
groups[freed_at] = { count = joined.count + 1, life = math.max(joined.life, freed_at - now) }

local entries, longest = {}, 1
for _, group in pairs(groups) do
  longest = math.max(longest, group.life)
end
for time, group in pairs(groups) do
  entries[#entries + 1] = ('%s=%.0f/%.0f'):format(time, group.count, longest - group.life)
end
redis.call('SET', KEYS[1], '1:' .. table.concat(entries, ','), 'PX', decimal(longest))
return held
