package io.rookery.network.sasl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class UserDeletionsTest {
    private final UserDeletions deletions = new UserDeletions();
    private final List<String> ended = new ArrayList<>();

    @Test
    void onlyTheOpenConnectionsOfTheDeletedUserHearOfItAndOnlyOnce() {
        deletions.retain(Set.of("ann", "bob"));
        deletions.watch("ann", () -> ended.add("open"));
        deletions.watch("ann", () -> ended.add("closed")).run();
        deletions.watch("bob", () -> ended.add("another's"));

        deletions.retain(Set.of("bob"));
        deletions.retain(Set.of("bob", "eve"));

        assertThat(ended).containsExactly("open");
    }

    @Test
    void aLoginThatEndsAfterTheDeletionHearsOfItAtOnce() {
        deletions.retain(Set.of("bob"));

        deletions.watch("ann", () -> ended.add("late"));

        assertThat(ended).containsExactly("late");
    }
}
