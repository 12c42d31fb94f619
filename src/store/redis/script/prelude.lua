-- What the operations share. Any command that they use must also be in check.lua.
local is_indexed, operation = ARGV[#ARGV - 1] == '1', ARGV[#ARGV]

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

-- An index is a sorted set of the digests of one kind of key. It lives as long as any of them.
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

