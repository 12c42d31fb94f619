-- Spends the id KEYS[1]. ARGV[1], if given, marks an idempotency key, which may repeat the call.
local record = redis.call('GET', KEYS[1])
-- The caller reports a record of another format, and lets nothing pass.
if not record or #record < 25 or record:byte(1) ~= 1 then
  return record
end

local retry_mark = record:sub(10, 25)
if retry_mark ~= string.rep('\0', 16) then
  return retry_mark == ARGV[1] and record
end
if ARGV[1] then
  redis.call('SETRANGE', KEYS[1], 9, ARGV[1])
else
  redis.call('DEL', KEYS[1])
end
return record
