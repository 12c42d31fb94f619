--!df flags=allow-undeclared-keys
-- The line above lets the script reach the keys that an index names on Dragonfly too.
-- This file has what the operations share. Any command that they use must also be in check.lua.
local operation = ARGV[#ARGV]

-- Lua's own conversion would write a large number with an exponent.
local function decimal(number)
  return ('%.0f'):format(number)
end

local function unknown_format(what)
  return redis.error_reply('ERR ' .. what .. ' has an unknown format; is a newer release using it?')
end

local function microseconds()
  local time = redis.call('TIME')
  return time[1] * 1e6 + time[2]
end

-- Splits the value of KEYS[1]. ARGV is the length of its mark, the newest format of data that the
-- caller reads, and the caller's time. Returns nothing if the value is of a later layout or format.
local function parse_record(value)
  local version, mark_end = value:byte(1), 9 + ARGV[1]
  local mark, rest = value:sub(10, mark_end), value:sub(mark_end + 1)
  local site, data = nil, ''
  if version == 2 then
    site, data = rest:sub(1, 8), rest:sub(9)
  elseif version == 1 and rest:byte(-1) == 255 then
    site, data = rest:sub(-9, -2), rest:sub(1, -10)
  elseif version == 1 then
    -- The earliest values name no site. They end in UTF-8 text, which never holds the byte 255.
    data = rest
  end
  if data == '' or data:byte(1) > tonumber(ARGV[2]) then
    return nil
  end
  local expires = 0
  for position = 2, 9 do
    expires = 256 * expires + value:byte(position)
  end
  -- A value that names no site was written to expire by its reader's clock.
  local now = site and expires - redis.call('PTTL', KEYS[1]) or tonumber(ARGV[3])
  local spent_by = mark ~= ('\0'):rep(#mark) and mark
  local reply = (site or now < expires) and { data, math.max(now, 0), spent_by and 1 or 0 }
  return { site = site, spent_by = spent_by, reply = reply }
end

-- An index is a sorted set of the digests of one kind of key, and lives as long as any such key.
local function add_to_index(index, key, score, life)
  redis.call('ZADD', index, decimal(score), key:sub(-32))
  if redis.call('PTTL', index) < life then
    redis.call('PEXPIRE', index, decimal(life))
  end
end

-- Deletes the first keys of an index while it has more than `max`, and forgets some that have
-- expired. Each call does little, so a lowered bound never stalls Redis. `sibling` is any key of the
-- same kind. Returns how many are left.
local function trim(index, sibling, max)
  local count = redis.call('ZCARD', index)
  if count == 0 then
    return 0
  end
  for _, digest in ipairs(redis.call('ZRANGE', index, 0, count > max + 8 and 99 or 7)) do
    local key = sibling:sub(1, -33) .. digest
    if count > max then
      redis.call('DEL', key)
    elseif redis.call('PTTL', key) ~= -2 then
      break
    end
    count = count - redis.call('ZREM', index, digest)
  end
  return count
end

