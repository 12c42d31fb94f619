-- Runs each command that the other operations use, on KEYS[1] and KEYS[2], and leaves nothing
-- behind. The error names the first command that fails.
local value, index = KEYS[1], KEYS[2]
for _, command in ipairs({
  { 'DEL', value },
  { 'SET', value, '1', 'PX', 1000 },
  { 'SETRANGE', value, 0, '1' },
  { 'GET', value },
  { 'TIME' },
  -- Like `trim`, this reaches a key that the caller has not named.
  { 'PTTL', value .. ':other' },
  { 'ZADD', index, 0, '1' },
  { 'PEXPIRE', index, 1000 },
  { 'ZCARD', index },
  { 'ZSCORE', index, '1' },
  { 'ZRANGE', index, 0, 0 },
  { 'ZREM', index, '1' },
}) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then
    redis.pcall('DEL', value, index)
    return redis.error_reply('ERR ' .. command[1] .. ' failed: ' .. reply.err)
  end
end
return redis.call('DEL', value, index)
