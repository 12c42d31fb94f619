-- Stores the record KEYS[1], and lists it in its site's index KEYS[2]. ARGV is the value without its
-- generation, its life, and the most records that the site may have.
local BYTES_PER_RECORD = 1100
local life, max = tonumber(ARGV[2]), fit_to_memory(tonumber(ARGV[3]), BYTES_PER_RECORD)
-- The SET comes first, because a full Redis refuses only a script's first write.
redis.call('SET', KEYS[1], ARGV[1] .. generation(), 'PX', ARGV[2])
trim(KEYS[2], KEYS[1], max - 1)
add_to_index(KEYS[2], KEYS[1], microseconds(), life)
return 1
