/** Implements the registry on a real ZooKeeper: sessions, request pipelining, TLS, logins and znode ACLs. */
@NullMarked
package io.rookery.registry.curator;

import org.jspecify.annotations.NullMarked;
