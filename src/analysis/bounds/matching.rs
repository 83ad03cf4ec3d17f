//! The cheapest way to give each of some things a home of its own, by the Hungarian method.
//!
//! Things are added one at a time, each along a shortest path that may move earlier ones to other homes. Prices on things
//! and homes keep every cost on such a path from being negative. If things A and B are 1 and 2 from home X, and 3 and 9 from
//! home Y, A first takes X; adding B then moves A on to Y, for 2 + 3.

/// Working memory. Things and homes are numbered from 1, and 0 is the home that a new thing starts in.
#[derive(Default)]
pub struct Matcher {
    thing_prices: Vec<i64>,
    homes: Vec<Home>,
}

#[derive(Clone, Copy, Default)]
struct Home {
    price: i64,
    tenant: usize,
    /// In the present search: how much more it would cost to reach, from which home, and whether it is reached.
    slack: i64,
    previous: usize,
    is_reached: bool,
}

impl Matcher {
    /// `cost` is given a thing and a home, both from 0.
    pub fn least_cost(&mut self, count: usize, cost: impl Fn(usize, usize) -> u64) -> u64 {
        self.thing_prices.clear();
        self.thing_prices.resize(count + 1, 0);
        self.homes.clear();
        self.homes.resize(count + 1, Home::default());
        for thing in 1..=count {
            self.homes[0].tenant = thing;
            let mut vacant = self.find_vacancy(&cost);
            while vacant != 0 {
                let previous = self.homes[vacant].previous;
                self.homes[vacant].tenant = self.homes[previous].tenant;
                vacant = previous;
            }
        }
        self.homes[0].price.unsigned_abs()
    }

    /// After [`Self::least_cost`], with the same costs. For each home: the least that the other things cost if this thing
    /// takes it. So one pass serves for every spot that the thing might go to.
    pub fn costs_without(&mut self, thing: usize, cost: impl Fn(usize, usize) -> u64, others: &mut Vec<u64>) {
        let total = self.homes[0].price.abs() - self.thing_prices[thing + 1];
        let homes = &mut self.homes[1..];
        for home in homes.iter_mut() {
            home.slack = if home.tenant == thing + 1 { 0 } else { i64::MAX };
            home.is_reached = false;
        }
        let mut next = homes.iter().position(|home| home.slack == 0);
        while let Some(vacant) = next.take() {
            homes[vacant].is_reached = true;
            let so_far = homes[vacant].slack - homes[vacant].price;
            let mut least = i64::MAX;
            for (number, home) in homes.iter_mut().enumerate().filter(|(_, home)| !home.is_reached) {
                home.slack =
                    home.slack.min(so_far + cost(home.tenant - 1, vacant) as i64 - self.thing_prices[home.tenant]);
                if home.slack < least {
                    least = home.slack;
                    next = Some(number);
                }
            }
        }
        others.clear();
        others.extend(homes.iter().map(|home| (total + home.slack - home.price) as u64));
    }

    fn find_vacancy(&mut self, cost: impl Fn(usize, usize) -> u64) -> usize {
        let Self { thing_prices, homes } = self;
        homes.iter_mut().for_each(|home| *home = Home { slack: i64::MAX, is_reached: false, ..*home });
        let mut current = 0;
        while homes[current].tenant != 0 {
            homes[current].is_reached = true;
            let thing = homes[current].tenant;
            let mut nearest = (i64::MAX, 0);
            for (number, home) in homes.iter_mut().enumerate().filter(|(_, home)| !home.is_reached) {
                let slack = cost(thing - 1, number - 1) as i64 - thing_prices[thing] - home.price;
                if slack < home.slack {
                    home.slack = slack;
                    home.previous = current;
                }
                nearest = nearest.min((home.slack, number));
            }
            let (step, next) = nearest;
            for home in homes.iter_mut() {
                if home.is_reached {
                    thing_prices[home.tenant] += step;
                    home.price -= step;
                } else {
                    home.slack -= step;
                }
            }
            current = next;
        }
        current
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn it_agrees_with_trying_every_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut matcher = Matcher::default();
        for count in (1..=6).cycle().take(300) {
            let costs =
                (0..count * count).map(|_| if rng.u8(..6) == 0 { 1 << 47 } else { rng.u64(..20) }).collect_vec();
            let cost = |thing: usize, home: usize| costs[thing * count + home];
            let total = |homes: Vec<usize>| homes.into_iter().enumerate().map(|(thing, home)| cost(thing, home)).sum();
            assert_eq!(Some(matcher.least_cost(count, cost)), (0..count).permutations(count).map(total).min());
            let thing = rng.usize(..count);
            let mut others = Vec::new();
            matcher.costs_without(thing, cost, &mut others);
            for (home, others) in others.into_iter().enumerate() {
                let orders = (0..count).permutations(count).filter(|homes| homes[thing] == home);
                assert_eq!(Some(others + cost(thing, home)), orders.map(total).min());
            }
        }
    }
}
