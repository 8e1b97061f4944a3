//! The bytes that compile-time values have in linear memory.

use reed_mir::Relocation;

use super::*;
use crate::program::Image;

impl Checker<'_> {
    /// The address of a static that holds a known value.
    pub(super) fn known_address(&mut self, ty: Ty, known: &Known) -> Address {
        let p = self.p;
        let mut intern = || Origin::Image(p.intern_image(self.image(ty, known))).data();
        let data = match known {
            Known::Parts(parts) => parts.image.get().copied().unwrap_or_else(|| {
                let data = intern();
                *parts.image.get_or_init(|| data)
            }),
            _ => intern(),
        };
        Address { frozen: true, ..Address::new(Base::Static(data)) }
    }

    /// The bytes of a known value.
    pub(super) fn image(&mut self, ty: Ty, known: &Known) -> Image {
        let Layout { size, align, .. } = self.layout(ty);
        let mut image = Image { size: size as u32, align, ..Image::default() };
        if self.fits_memory(ty, self.item.syntax.name) && self.draw(&mut image, 0, ty, known).is_none() {
            let message =
                format!("a compile-time `{}` would take more than {} MiB", self.spell(ty), limits::DATA_BYTES >> 20);
            self.advise(
                codes::LIMIT,
                self.item.syntax.name,
                message,
                "leave it zeroed, and set it at run time with `@fill`",
            );
        }
        image
    }

    /// Puts a known value into `image` at offset `at`, unless that is beyond the limit.
    fn draw(&mut self, image: &mut Image, at: u32, ty: Ty, known: &Known) -> Option<()> {
        let size = self.size(ty) as usize;
        let mut put = |at: u32, bytes: &[u8]| {
            let end = Some(at as usize + bytes.len()).filter(|&end| end <= limits::DATA_BYTES)?;
            image.bytes.resize(image.bytes.len().max(end), 0);
            image.bytes[at as usize..end].copy_from_slice(bytes);
            Some(())
        };
        match *known {
            _ if known.is_zero() => {}
            Known::Scalar(constant) => put(at, &constant.to_le_bytes()[..size])?,
            Known::Address(target, offset) => {
                put(at, &[0; 4])?;
                image.relocations.push(Relocation { at, target, offset });
            }
            Known::Text(ref text) => {
                put(at + 4, &(text.len() as u32).to_le_bytes())?;
                image.relocations.push(Relocation {
                    at,
                    target: Origin::Image(self.p.intern_text(text)).data(),
                    offset: 0,
                });
            }
            Known::Parts(ref parts)
                if parts.items.len() == 1 && size > limits::DATA_BYTES && matches!(ty, Ty::Fixed { .. }) =>
            {
                return None;
            }
            Known::Parts(_) => {
                let (mut index, mut fits) = (0.., Some(()));
                self.for_each_part(ty, |this, part, offset| {
                    fits = fits.and_then(|()| this.draw(image, at + offset, part, known.part(index.next()?)));
                });
                fits?;
            }
            Known::Zero | Known::Func(_) | Known::Case(_) => {}
        }
        Some(())
    }
}
