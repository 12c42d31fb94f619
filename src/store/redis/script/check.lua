-- Runs each command that the other operations use, on KEYS[1] and KEYS[2], and leaves nothing
-- behind. Fails if the service cannot work. Returns why indexes cannot, or nothing.
local value, index = KEYS[1], KEYS[2]

local function first_failure(commands)
  for _, command in ipairs(commands) do
    local reply = redis.pcall(unpack(command))
    if type(reply) == 'table' and reply.err then
      return command[1] .. ' failed: ' .. reply.err
    end
  end
  return false
end

-- After a first write that needs no memory, even a full Redis runs the rest.
local failure = first_failure({
  { 'DEL', value },
  { 'SET', value, '1', 'PX', 1000 },
  { 'SETRANGE', value, 0, '1' },
  { 'GET', value },
})
if failure then
  return redis.error_reply('ERR ' .. failure)
end

failure = first_failure({
  { 'TIME' },
  -- Like `trim`, this reaches a key that the caller has not named.
  { 'PTTL', value .. ':other' },
  { 'ZADD', index, 0, '1' },
  { 'PEXPIRE', index, 1000 },
  { 'ZCARD', index },
  { 'ZSCORE', index, '1' },
  { 'ZRANGE', index, 0, 0 },
  { 'ZREM', index, '1' },
})
redis.call('DEL', value, index)
return failure
