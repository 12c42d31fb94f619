-- Returns the record KEYS[1] if it was never spent, and changes nothing. ARGV is as for `parse_record`.
local value = redis.call('GET', KEYS[1])
if not value then
  return false
end
local record = parse_record(value)
if not record then
  return unknown_format('a record')
end
return not record.spent_by and record.reply
