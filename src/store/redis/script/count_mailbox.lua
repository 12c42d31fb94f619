-- Counts a pass of the mailbox KEYS[1], and returns the verdict: 1 for accepted, 2 for limited and 3
-- for blocked. KEYS[2] is the index of the site's mailboxes that may be dropped, and KEYS[3] that of
-- those which have reached their limit. Where the call may be repeated, KEYS[4] holds its verdict,
-- and KEYS[5] is the site's index of those.
--
-- ARGV is the verdict if it is fixed or else 0, the limit, the sender, the window, a series' time and
-- its most passes, the most mailboxes and verdicts to keep, and a verdict's life.
local key, droppable, kept, verdict_key = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local verdict, limit, sender = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local window, series_time, series_passes = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local BYTES_PER_MAILBOX, BYTES_PER_VERDICT = 500, 400

local earlier = verdict_key and redis.call('GET', verdict_key)
if earlier then
  return tonumber(earlier:match('^1:([123])$')) or unknown_format('a verdict')
end

if verdict == 0 then
  local stored = redis.call('GET', key) or '1:'
  if stored:sub(1, 2) ~= '1:' then
    return unknown_format('a mailbox')
  end
  -- Replicas' clocks differ, so times are stored as ages at the latest pass, which is when the key's
  -- life began.
  local elapsed = window - redis.call('PTTL', key)
  local all, is_accepted = {}, false
  for name, passes, first, last in stored:gmatch('(%x+)=(%d+)/(%d+)/(%d+)') do
    passes, first, last = tonumber(passes), first + elapsed, last + elapsed
    if not is_accepted and name == sender and passes < series_passes and first < series_time then
      is_accepted, passes, last = true, passes + 1, 0
    end
    if last < window then
      all[#all + 1] = ('%s=%d/%.0f/%.0f'):format(name, passes, first, last)
    end
  end
  if not is_accepted and #all < limit then
    is_accepted, all[#all + 1] = true, sender .. '=1/0/0'
  end
  if is_accepted then
    redis.call('SET', key, '1:' .. table.concat(all, ','), 'PX', ARGV[4])
    elapsed = 0
  end
  verdict = is_accepted and 1 or 2

  local max = fit_to_memory(tonumber(ARGV[7]), BYTES_PER_MAILBOX)
  local max_kept, digest = math.floor(max / 2), key:sub(-32)
  local kept_count = trim(kept, key, max_kept)
  local is_kept = kept_count > 0 and redis.call('ZSCORE', kept, digest)
  if not is_kept and #all >= limit and kept_count < max_kept then
    redis.call('ZREM', droppable, digest)
    is_kept, kept_count = true, kept_count + 1
  end
  add_to_index(is_kept and kept or droppable, key, microseconds() - 1000 * elapsed, window - elapsed)
  trim(droppable, key, max - kept_count)
end

if verdict_key then
  redis.call('SET', verdict_key, '1:' .. verdict, 'PX', ARGV[9])
  trim(KEYS[5], verdict_key, fit_to_memory(tonumber(ARGV[8]), BYTES_PER_VERDICT) - 1)
  add_to_index(KEYS[5], verdict_key, microseconds(), tonumber(ARGV[9]))
end
return verdict
