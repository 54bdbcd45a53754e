use thirdshift::system::battery::is_draining;
use thirdshift::testing::MemoryMachine;

#[test]
fn only_the_machines_own_battery_counts() {
    for (uevent, expected) in [
        ("POWER_SUPPLY_STATUS=Discharging\n", true),
        ("POWER_SUPPLY_STATUS=Charging\n", false),
        ("POWER_SUPPLY_STATUS=Discharging\nPOWER_SUPPLY_SCOPE=Device\n", false),
    ] {
        let machine = MemoryMachine::default();
        machine.put("/sys/class/power_supply/BAT0/uevent", uevent);
        assert_eq!(machine.run(is_draining(&machine)), expected, "{uevent}");
    }
}
