// This file has no code. The bundler adds the English messages for rare refusals.
