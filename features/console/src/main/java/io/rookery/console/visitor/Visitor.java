package io.rookery.console.visitor;

import io.rookery.protocol.Principal;

/**
 * Whom the console acts for.
 *
 * @param host the IP address of the browser, which ACLs may name
 */
public record Visitor(Principal principal, String host) {}
