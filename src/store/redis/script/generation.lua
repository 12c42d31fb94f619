-- Names the present generation. KEYS[1] is any bucket, and is not touched.
return generation()
