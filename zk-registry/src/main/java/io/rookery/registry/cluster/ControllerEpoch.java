package io.rookery.registry.cluster;

/** The right to act as controller. It lasts while {@code /controller_epoch} stays at the given version. */
public record ControllerEpoch(int epoch, int epochNodeVersion) {}
