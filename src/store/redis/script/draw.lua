-- Takes one request from the budget KEYS[1]. ARGV is as for `parse_record`, and then the grace period,
-- 1 if the requests may be drawn on, 1 if the reserve may, and 1 if the call only reads. Returns 0 if
-- nothing was drawn, 1 for the reserve, 2 for a request, and 3 for the last request.
--
-- The data is a version byte, and then the requests and the reserve in four big-endian bytes each.
local DATA_START, REQUESTS_AT, RESERVE_AT = 17, 1, 5
local key, grace = KEYS[1], ARGV[4]
local value = redis.call('GET', key)
local record = value and parse_record(value)
if value and not record then
  return unknown_format('a budget')
elseif not (record and record.reply) then
  return 0
end

local function count(offset)
  local a, b, c, d = record.reply[1]:byte(offset + 1, offset + 4)
  return ((a * 256 + b) * 256 + c) * 256 + d
end

local drawn, offset
if ARGV[5] == '1' and count(REQUESTS_AT) > 0 and redis.call('PTTL', key) > tonumber(grace) then
  drawn, offset = count(REQUESTS_AT) == 1 and 3 or 2, REQUESTS_AT
elseif ARGV[6] == '1' and count(RESERVE_AT) > 0 then
  drawn, offset = 1, RESERVE_AT
end
if not drawn or ARGV[7] == '1' then
  return drawn or 0
end

local function byte(place)
  return math.floor((count(offset) - 1) / 256 ^ place) % 256
end
redis.call('SETRANGE', key, DATA_START + offset, string.char(byte(3), byte(2), byte(1), byte(0)))
if drawn == 3 then
  redis.call('PEXPIRE', key, grace)
end
return drawn
