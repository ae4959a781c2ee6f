# Run while the component "wheel" is installed. A wheel cannot hold links, of which the prefix is
# full, so it gets an archive, which client/python/vnpu/_installation.py unpacks on first use.

set(work ${build}/wheel-prefix)
file(REMOVE_RECURSE ${work})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${build} --prefix ${work}/prefix --strip
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf ../prefix.tar.gz .
                WORKING_DIRECTORY ${work}/prefix COMMAND_ERROR_IS_FATAL ANY)
file(SHA256 ${work}/prefix.tar.gz digest)
string(SUBSTRING ${digest} 0 16 digest)
file(INSTALL ${work}/prefix.tar.gz DESTINATION ${CMAKE_INSTALL_PREFIX}/vnpu
     RENAME prefix-${digest}.tar.gz)
file(REMOVE_RECURSE ${work})
