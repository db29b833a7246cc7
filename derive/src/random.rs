/// A fixed stream of random numbers. It decides which tables are saved, so it is not left to a crate
/// whose next release may change it.
#[derive(Default)]
pub(crate) struct Random(u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }
}
