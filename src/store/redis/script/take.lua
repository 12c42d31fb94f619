-- Spends the record KEYS[1]. ARGV is as for `parse_record`, and then the mark of an idempotency key,
-- which may repeat the call, or ''.
local key, retry_mark = KEYS[1], ARGV[4]
local value = redis.call('GET', key)
if not value then
  -- A standby may only lack the record so far. This write makes the call fail there.
  redis.call('DEL', key)
  return false
end
local record = parse_record(value)
if not record then
  return unknown_format('a record')
elseif record.spent_by then
  return record.spent_by == retry_mark and record.reply
elseif retry_mark ~= '' then
  redis.call('SETRANGE', key, 9, retry_mark)
else
  redis.call('DEL', key)
  if record.site then
    local site = ('%02x'):rep(8):format(record.site:byte(1, 8))
    redis.call('ZREM', key:sub(1, -34) .. 's:' .. site, key:sub(-32))
  end
end
return record.reply
