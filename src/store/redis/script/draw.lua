-- Takes one request from the budget KEYS[1]. ARGV is as for `parse_record`, and then the grace period,
-- 1 if the requests may be drawn on, and 1 if the reserve may. The data is a version byte, and then the
-- requests and the reserve in four big-endian bytes each. Returns 0 if nothing was drawn, 1 for the
-- reserve, 2 for a request, and 3 for the last request.
local DATA_OFFSET = 17
local key, grace = KEYS[1], tonumber(ARGV[4])
local value = redis.call('GET', key)
local record = value and parse_record(value)
if value and not record then
  return unknown_format('a budget')
elseif not (record and record.reply) then
  return 0
end

-- Lowers the count at this offset in the data, and returns what is left, or nothing if it was zero.
local function draw(offset)
  local a, b, c, d = record.reply[1]:byte(offset + 1, offset + 4)
  local left = ((a * 256 + b) * 256 + c) * 256 + d - 1
  if left < 0 then
    return nil
  end
  local function byte(place)
    return math.floor(left / 256 ^ place) % 256
  end
  redis.call('SETRANGE', key, DATA_OFFSET + offset, string.char(byte(3), byte(2), byte(1), byte(0)))
  return left
end

local left = ARGV[5] == '1' and redis.call('PTTL', key) > grace and draw(1)
if left == 0 then
  redis.call('PEXPIRE', key, ARGV[4])
  return 3
elseif left then
  return 2
end
return ARGV[6] == '1' and draw(5) and 1 or 0
