package io.rookery.coordinator;

import io.rookery.coordinator.classic.ClassicGroupType;
import io.rookery.coordinator.consumer.ConsumerGroupType;
import io.rookery.coordinator.membership.GroupTypes;
import java.util.List;

/** For tests that read records without a coordinator. */
public final class TestGroupTypes {
    public static final GroupTypes ALL = new GroupTypes(List.of(ClassicGroupType.INSTANCE, ConsumerGroupType.INSTANCE));

    private TestGroupTypes() {}
}
