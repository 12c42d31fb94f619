-- Spends the record KEYS[1]. ARGV is the length of its head, the newest format of data that the
-- caller reads, and the mark of an idempotency key, which may repeat the call, or ''. Returns the
-- value and, if Redis's clock decides, its remaining life.
local key, head, newest_format, retry_mark = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local value = redis.call('GET', key)
if not value then
  -- This fails on a standby, which may only lack the record.
  redis.call('DEL', key)
  return false
end
if #value <= head or value:byte(1) ~= 1 or value:byte(head + 1) > newest_format then
  return unknown_format('a record')
end

local is_listed = is_indexed and value:byte(-1) == 255
local life = is_listed and redis.call('PTTL', key)
local spent_by = value:sub(10, head)
if spent_by ~= ('\0'):rep(#spent_by) then
  return spent_by == retry_mark and { value, life }
elseif retry_mark ~= '' then
  redis.call('SETRANGE', key, 9, retry_mark)
else
  redis.call('DEL', key)
  if is_listed then
    local site = ('%02x'):rep(8):format(value:byte(-9, -2))
    redis.call('ZREM', key:sub(1, -34) .. 's:' .. site, key:sub(-32))
  end
end
return { value, life }
