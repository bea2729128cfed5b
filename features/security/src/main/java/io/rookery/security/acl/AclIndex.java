package io.rookery.security.acl;

import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Every ACL at one moment, sorted so that those of a resource are found without a scan. */
final class AclIndex {
    static final AclIndex EMPTY = new AclIndex(new TreeMap<>());

    private final NavigableMap<ResourcePattern, Set<AclEntry>> acls;

    AclIndex(NavigableMap<ResourcePattern, Set<AclEntry>> acls) {
        this.acls = acls;
    }

    SortedMap<ResourcePattern, Set<AclEntry>> all() {
        return acls;
    }

    /** The entries of every pattern that covers the resource. */
    List<AclEntry> covering(ResourceType type, String name) {
        List<AclEntry> entries = new ArrayList<>(acls.getOrDefault(ResourcePattern.literal(type, name), Set.of()));
        entries.addAll(acls.getOrDefault(ResourcePattern.literal(type, ResourcePattern.WILDCARD), Set.of()));
        entries.addAll(ofPrefixes(type, name));
        return entries;
    }

    /** No prefix of the name sorts between the name and its floor, so each step skips to what those two share. */
    List<AclEntry> ofPrefixes(ResourceType type, String name) {
        List<AclEntry> entries = new ArrayList<>();
        for (int length = name.length(); length > 0; ) {
            var floor = acls.floorEntry(ResourcePattern.prefixed(type, name.substring(0, length)));
            if (floor == null || floor.getKey().type() != type || floor.getKey().kind() != PatternType.PREFIXED) {
                break;
            }
            String prefix = floor.getKey().name();
            if (name.startsWith(prefix)) {
                entries.addAll(floor.getValue());
                length = prefix.length() - 1;
            } else {
                length = Arrays.mismatch(prefix.toCharArray(), name.toCharArray());
            }
        }
        return entries;
    }
}
