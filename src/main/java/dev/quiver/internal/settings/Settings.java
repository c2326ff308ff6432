package dev.quiver.internal.settings;

import dev.quiver.SettingsException;
import dev.quiver.internal.os.JvmFlags;
import dev.quiver.internal.settings.Values.Given;
import dev.quiver.internal.text.Notices;
import dev.quiver.internal.text.Units;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import dev.quiver.spi.PoolSettings.Pages;
import dev.quiver.spi.PoolSettings.Pretouch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An allocator's name and settings, immutable, each value checked as it arrives. A spec overrides a property, and a
 * property a variable. Loads no Arrow class, so the agent can use it before the program starts.
 */
public final class Settings implements PoolSettings {
    public static final String ALLOCATOR_PROPERTY = "arrow.allocation.manager.type";
    public static final String ALLOCATOR_VARIABLE = "ARROW_ALLOCATION_MANAGER_TYPE";

    /** The agent sets this to true. */
    public static final String AGENT_PROPERTY = "dev.quiver.agent";

    /** No name, and every default. */
    public static final Settings DEFAULTS = new Settings(null, Map.of(), false);

    private enum Rounding {
        ARROW,
        EXACT
    }

    private enum Fast {
        LZ4,
        STREAMS,
        FLIGHT,
        ALL
    }

    private static final long NOT_GIVEN = -1;

    /** A share of memory is rounded down to this, so that the limit is a whole number of huge pages. */
    private static final long SHARE_UNIT_BYTES = 2L << 20;

    private final @Nullable String allocator;
    private final Map<String, Given> given;
    private final boolean cappedAsNetty;
    private final long limitBytes;
    private final long reserveBytes;
    private final Duration idle;
    private final Pages pages;
    private final Pretouch pretouch;
    private final Fill fill;
    private final boolean grow;
    private final Rounding rounding;
    private final Set<Fast> fast;
    private final TraceSettings trace;

    private Settings(@Nullable String allocator, Map<String, Given> given, boolean cappedAsNetty) {
        this.cappedAsNetty = cappedAsNetty;
        this.allocator = allocator;
        this.given = given;
        Values values = new Values(given);
        limitBytes = limitBytes(values);
        reserveBytes = values.bytes("reserve", 0);
        idle = values.is("idle", "never")
                ? Duration.ofNanos(Long.MAX_VALUE)
                : values.time("idle", Duration.ofSeconds(5));
        pages = values.choice("pages", Pages.HUGE);
        pretouch = pretouch(values);
        fill = values.choice("fill", Fill.NONE);
        grow = values.flag("grow", true, "true or false");
        rounding = values.choice("rounding", Rounding.ARROW);
        fast = values.constants("fast", Fast.class);
        trace = TraceSettings.of(values, isGuard() && Boolean.getBoolean(AGENT_PROPERTY));
    }

    /** This JVM's properties and variables. */
    public static Settings fromEnvironment() {
        return of(System.getProperties(), System.getenv());
    }

    public static Settings of(Properties properties, Map<String, String> variables) {
        Map<String, Given> given = new LinkedHashMap<>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String name = variable.getKey();
            String key = name.startsWith(Keys.VARIABLE_PREFIX) ? Keys.ofVariable(name) : null;
            if (key != null) {
                putUnlessBlank(given, key, name, variable.getValue());
            }
        }
        for (String name : properties.stringPropertyNames()) {
            if (name.regionMatches(true, 0, Keys.PROPERTY_PREFIX, 0, Keys.PROPERTY_PREFIX.length())) {
                putUnlessBlank(given, Keys.ofProperty(name), name, properties.getProperty(name));
            }
        }
        String spec = clean(properties.getProperty(ALLOCATOR_PROPERTY, ""));
        spec = spec.isEmpty() ? clean(variables.getOrDefault(ALLOCATOR_VARIABLE, "")) : spec;
        Settings settings = new Settings(null, given, false);
        return spec.isEmpty() ? settings : settings.withSpec(spec);
    }

    /** With the name and settings of {@code Arena:pages=small:limit=1g}. {@link #check()} looks the name up. */
    public Settings withSpec(String spec) {
        String[] nameAndRest = clean(spec).split(":", 2);
        Settings settings = new Settings(nameAndRest[0].strip(), given, cappedAsNetty);
        if (nameAndRest.length == 2 && !nameAndRest[1].isBlank()) {
            // Only a colon before "key=" separates, so that a folder's name may hold one.
            for (String setting : nameAndRest[1].split(":(?=[\\w. ]+=)", -1)) {
                String[] keyAndValue = setting.split("=", 2);
                if (keyAndValue.length != 2) {
                    throw new SettingsException("'" + setting + "' in '" + spec
                            + "' has no value. Write it like Arena:pages=small:limit=1g.");
                }
                settings = settings.with(keyAndValue[0], keyAndValue[1]);
            }
        }
        return settings;
    }

    /** With one setting, whose key may have the {@code quiver.} prefix. */
    public Settings with(String key, String value) {
        Map<String, Given> changed = new LinkedHashMap<>(given);
        changed.put(Keys.ofProperty(key), new Given(key.strip(), clean(value)));
        return new Settings(allocator, changed, cappedAsNetty);
    }

    /** With {@code jvm} as the default limit, for a pool that stands in for Arrow's Netty manager. */
    public Settings cappedAsNetty() {
        return new Settings(allocator, given, true);
    }

    /** Checks what no single value shows: that the reserve fits the limit, and the allocator exists and agrees. */
    public Settings check() {
        if (reserveBytes > 0 && reserveBytes > limitBytes()) {
            throw new SettingsException(
                    "quiver.reserve (" + Units.formatBytes(reserveBytes) + ") is above quiver.limit ("
                            + Units.formatBytes(limitBytes()) + "). Lower it or raise the limit.");
        }
        if (allocator == null) {
            return this;
        }
        String name = Allocators.canonical(allocator);
        Settings checked = new Settings(name, given, cappedAsNetty);
        checked.refuseUnobeyed(name);
        PoolProvider provider = Allocators.provider(name);
        if (provider != null) {
            provider.check(checked);
        }
        return checked;
    }

    /** The name as typed, or as its author spells it after {@link #check()}; null where none was given. */
    public @Nullable String allocator() {
        return allocator;
    }

    public boolean isGuard() {
        return Allocators.GUARD.equalsIgnoreCase(allocator);
    }

    /** The settings that were given, as system properties; the allocator's name is not among them. */
    public Map<String, String> asProperties() {
        Map<String, String> properties = new LinkedHashMap<>();
        for (Map.Entry<String, Given> entry : given.entrySet()) {
            properties.put(
                    Keys.PROPERTY_PREFIX + entry.getKey(), entry.getValue().text());
        }
        return properties;
    }

    /** Says once which of the settings that were given only tune other allocators. */
    public void reportUnused(String name) {
        List<String> unused = Keys.unusedBy(name, withoutLimit());
        if (!unused.isEmpty()) {
            Notices.once(name + " ignores " + String.join(", ", unused) + ".");
        }
    }

    /** A cap must never be ignored, and nobody knows what a provider that lists nothing would make of a setting. */
    private void refuseUnobeyed(String name) {
        PoolProvider provider = Allocators.provider(name);
        Values values = new Values(given);
        boolean holdsAnyway =
                values.is("limit", "none") || (values.is("limit", "jvm") && name.equals(Allocators.NETTY));
        List<String> keys = provider != null && provider.settings().isEmpty() ? withoutLimit() : new ArrayList<>();
        if (limitBytes != NOT_GIVEN && !holdsAnyway) {
            keys.add("limit");
        }
        List<String> refused = Keys.unusedBy(name, keys);
        if (!refused.isEmpty()) {
            throw new SettingsException(
                    name + " does not obey " + String.join(", ", refused) + ". Remove that or choose another allocator"
                            + (provider == null ? "." : "; a provider lists what it obeys in settings()."));
        }
    }

    private List<String> withoutLimit() {
        List<String> keys = new ArrayList<>(given.keySet());
        keys.remove("limit");
        return keys;
    }

    @Override
    public long limitBytes() {
        if (limitBytes != NOT_GIVEN) {
            return limitBytes;
        }
        return cappedAsNetty ? NettyCap.bytes() : JvmFlags.maxDirectMemoryBytes();
    }

    @Override
    public boolean limitIsShared() {
        Values values = new Values(given);
        return limitBytes == NOT_GIVEN ? cappedAsNetty : values.is("limit", "jvm") || values.isShare("limit");
    }

    /** Whether the limit was typed as a size, and not derived from this JVM or machine. */
    public boolean limitIsAsTyped() {
        return limitBytes != NOT_GIVEN && !limitIsShared();
    }

    @Override
    public long reserveBytes() {
        return reserveBytes;
    }

    @Override
    public Duration idle() {
        return idle;
    }

    @Override
    public Pages pages() {
        return pages;
    }

    @Override
    public boolean pretouch() {
        return pretouch != Pretouch.NEVER;
    }

    @Override
    public Pretouch pretouchMode() {
        return pretouch;
    }

    @Override
    public Optional<String> text(String key) {
        return Optional.ofNullable(new Values(given).text(key));
    }

    @Override
    public long bytes(String key, long otherwise) {
        return new Values(given).bytes(key, otherwise);
    }

    public Fill fill() {
        return fill;
    }

    /** Whether vectors may grow in place. A fill and a recording write to each new buffer, and so need one. */
    public boolean growsInPlace() {
        return grow && fill == Fill.NONE && !trace.modes().contains(TraceSettings.Mode.RECORD);
    }

    public boolean exactRounding() {
        return rounding == Rounding.EXACT;
    }

    /** The names of the fast paths that the agent is to swap in. */
    public List<String> fastPaths() {
        List<String> names = new ArrayList<>();
        for (Fast path : Fast.values()) {
            if (path != Fast.ALL && (fast.contains(path) || fast.contains(Fast.ALL))) {
                names.add(path.name().toLowerCase(Locale.ROOT));
            }
        }
        return names;
    }

    public TraceSettings trace() {
        return trace;
    }

    private static long limitBytes(Values values) {
        if (values.text("limit") == null) {
            return NOT_GIVEN;
        }
        if (values.is("limit", "none")) {
            return Long.MAX_VALUE;
        }
        if (values.is("limit", "jvm")) {
            return NettyCap.bytes();
        }
        long bytes = values.isShare("limit")
                ? (long) (values.share("limit") * JvmFlags.memoryBytes()) / SHARE_UNIT_BYTES * SHARE_UNIT_BYTES
                : limitAsSize(values);
        if (bytes == 0) {
            throw values.bad("limit", "above zero, or none");
        }
        return bytes;
    }

    private static long limitAsSize(Values values) {
        try {
            return values.bytes("limit", NOT_GIVEN);
        } catch (SettingsException e) {
            throw new SettingsException(e.getMessage() + " A limit can also be a share such as 50%, jvm or none.");
        }
    }

    private static Pretouch pretouch(Values values) {
        if (values.text("pretouch") == null || values.is("pretouch", "auto")) {
            return Pretouch.AUTO;
        }
        return values.flag("pretouch", true, "true or false, or auto") ? Pretouch.ALWAYS : Pretouch.NEVER;
    }

    /** Scripts and container files often set a variable to nothing to mean "not set". */
    private static void putUnlessBlank(Map<String, Given> given, String key, String origin, String value) {
        if (!clean(value).isEmpty()) {
            given.put(key, new Given(origin, clean(value)));
        }
    }

    /** Environment files keep the quotes and the carriage return that a shell would drop. */
    private static String clean(String text) {
        String clean = text.strip();
        boolean quoted = clean.length() >= 2
                && (clean.charAt(0) == '"' || clean.charAt(0) == '\'')
                && clean.charAt(clean.length() - 1) == clean.charAt(0);
        return quoted ? clean.substring(1, clean.length() - 1).strip() : clean;
    }
}
