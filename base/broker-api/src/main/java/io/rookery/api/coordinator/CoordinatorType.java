package io.rookery.api.coordinator;

import io.rookery.protocol.acl.ResourceType;

/**
 * A kind of coordinator that FindCoordinator can find.
 *
 * @param keyType its number in the request
 * @param aclType what a key names, for the right to describe it
 */
public record CoordinatorType(byte keyType, ResourceType aclType, CoordinatorTopic topic) {}
