package io.rookery.cli.acl;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** How the parts of an ACL are typed. A part that could never match is refused, since the broker would store it. */
final class AclSpellings {
    private AclSpellings() {}

    /** Such as {@code describe-configs}. */
    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A name without a type is a user's. */
    static final class Principal implements ITypeConverter<String> {
        @Override
        public String convert(String value) {
            String text = value.strip().replaceFirst("(?i)^user:\\s*", "User:");
            if (text.isEmpty() || text.equals("User:")) {
                throw new TypeConversionException("the principal has no name");
            }
            return text.matches("\\p{Alpha}+:.*") ? text : "User:" + text;
        }
    }

    /** Also takes Kafka's spellings, such as {@code DescribeConfigs}. */
    static final class Operation implements ITypeConverter<AclOperation> {
        @Override
        public AclOperation convert(String value) {
            List<AclOperation> known = Stream.of(AclOperation.values())
                    .filter(operation -> operation != AclOperation.ANY && !operation.isUnknown())
                    .toList();
            return known.stream()
                    .filter(operation ->
                            operation.name().replace("_", "").equalsIgnoreCase(value.replaceAll("[-_ ]", "")))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException("'%s' is not one of %s"
                            .formatted(
                                    value,
                                    known.stream().map(AclSpellings::word).toList())));
        }
    }

    /** Brokers compare addresses as text, in the form that Java prints. */
    static final class Host implements ITypeConverter<String> {
        private static final Pattern ADDRESS =
                Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|\\p{XDigit}*:[\\p{XDigit}:.]+");

        @Override
        public String convert(String value) throws UnknownHostException {
            String text = value.strip();
            if (!text.equals("*") && !ADDRESS.matcher(text).matches()) {
                throw new TypeConversionException(
                        "'%s' is not an IP address. Host names and ranges never match".formatted(value));
            }
            return text.equals("*") ? text : InetAddress.getByName(text).getHostAddress();
        }
    }

    /** Also takes what is no address, since other tools store such ACLs. */
    static final class StoredHost implements ITypeConverter<String> {
        @Override
        public String convert(String value) throws UnknownHostException {
            return Host.ADDRESS.matcher(value.strip()).matches() ? new Host().convert(value) : value;
        }
    }
}
