package io.rookery.runtime;

/** The executor to which some state belongs. The state asks it before each change, in place of taking a lock. */
public interface ThreadOwner {
    /** Throws {@link ThreadOwnershipException} unless the caller runs within one of the owner's tasks. */
    void checkOwner();
}
