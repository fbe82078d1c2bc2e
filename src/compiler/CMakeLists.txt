# baton-cc
