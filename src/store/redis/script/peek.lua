-- Returns the record KEYS[1] and its remaining life, and changes nothing.
local value = redis.call('GET', KEYS[1])
return value and { value, is_indexed and redis.call('PTTL', KEYS[1]) }
