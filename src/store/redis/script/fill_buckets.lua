-- Adds to all of the leaky buckets from KEYS[3] on, or to none. KEYS[1] is the index of clients'
-- buckets that may be dropped, and KEYS[2] that of those which have been full. ARGV is the caller's
-- time, the most buckets to keep and then, for each, the amount, the capacity, 1 if overflow rejects
-- the call, and 1 if it is a client's. Returns how long to wait, which is 0 if the call was
-- accepted, and the levels from before.
--
-- A bucket's level is its key's time to live. Its value is only the version of this layout.
local droppable, kept, now, max = KEYS[1], KEYS[2], tonumber(ARGV[1]), tonumber(ARGV[2])
-- The droppable bucket with the lowest score goes first. A score is the time of last use, plus this
-- much for each event in the bucket.
local MICROSECONDS_PER_EVENT = 60e6
local BYTES_PER_BUCKET = 400
local wait, levels, raised = 0, {}, {}

for position = 3, #KEYS do
  local key, at = KEYS[position], 4 * position - 9
  local amount, capacity = tonumber(ARGV[at]), tonumber(ARGV[at + 1])
  local value, level = redis.call('GET', key), 0
  if value then
    if value ~= '2' and not value:match('^1:%d+$') then
      return unknown_format('a bucket')
    end
    -- The earliest values, which have no leading zero, drain by the reader's clock.
    local empty_at = value:match('^1:([1-9]%d*)$')
    level = math.max(empty_at and empty_at - now or redis.call('PTTL', key), 0)
  end
  levels[#levels + 1] = level
  if ARGV[at + 2] == '1' then
    wait = math.max(wait, level + amount - capacity)
  end
  if amount > 0 and capacity > 0 then
    raised[#raised + 1] = {
      key = key,
      level = math.min(level + amount, capacity),
      amount = amount,
      is_full = level + 2 * amount > capacity,
      is_clients = ARGV[at + 3] == '1',
    }
  end
end
if wait > 0 then
  return { wait, levels }
end

local to_list = {}
for _, bucket in ipairs(raised) do
  redis.call('SET', bucket.key, '2', 'PX', decimal(bucket.level))
  if bucket.is_clients then
    to_list[#to_list + 1] = bucket
  end
end
if #to_list == 0 then
  return { 0, levels }
end

local time, sibling = microseconds(), to_list[1].key
max = fit_to_memory(max, BYTES_PER_BUCKET)
local max_kept = math.floor(max / 2)
local kept_count = trim(kept, sibling, max_kept)
-- A bucket that was just used scores above the lowest quarter. Among busier ones it would otherwise be
-- dropped at once, and its client would never reach a limit.
local quarter = math.floor((max - kept_count) / 4)
local least_score = (redis.call('ZRANGE', droppable, quarter, quarter, 'WITHSCORES')[2] or 0) + 1
for _, bucket in ipairs(to_list) do
  local digest = bucket.key:sub(-32)
  local is_kept = kept_count > 0 and redis.call('ZSCORE', kept, digest)
  if not is_kept and bucket.is_full and kept_count < max_kept then
    redis.call('ZREM', droppable, digest)
    is_kept, kept_count = true, kept_count + 1
  end
  if is_kept then
    add_to_index(kept, bucket.key, time + 1000 * bucket.level, bucket.level)
  else
    local events = math.ceil(bucket.level / bucket.amount)
    local score = math.max(time + events * MICROSECONDS_PER_EVENT, least_score)
    add_to_index(droppable, bucket.key, score, bucket.level)
  end
end
trim(droppable, sibling, max - kept_count)
return { 0, levels }
